"""The record of every request, run, flag and decision."""
