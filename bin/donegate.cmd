@"%~dp0python.exe" -m donegate %*
