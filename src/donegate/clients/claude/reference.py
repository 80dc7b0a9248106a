"""Facts about Claude Code's hooks, from its reference and from runs of version 2.1.358."""

from __future__ import annotations

OLDEST_VERSION = (2, 1, 211)  # from here on, local settings load from the repository's root


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


TOOL_EVENTS = _words("PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied")
EVENTS_WITHOUT_MATCHER = _words(
    "UserPromptSubmit PostToolBatch Stop TeammateIdle TaskCreated TaskCompleted WorktreeCreate "
    "WorktreeRemove MessageDisplay CwdChanged"
)
# The events whose matcher is tested against one of a fixed set of values.
MATCHER_VALUES = {
    "SessionStart": _words("startup resume clear compact fork"),
    "Setup": _words("init maintenance"),
    "SessionEnd": _words("clear resume logout prompt_input_exit bypass_permissions_disabled other"),
    "Notification": _words(
        "permission_prompt idle_prompt auth_success elicitation_dialog elicitation_url_dialog "
        "elicitation_complete elicitation_response agent_needs_input agent_completed"
    ),
    "PreCompact": _words("manual auto"),
    "PostCompact": _words("manual auto"),
    "ConfigChange": _words("user_settings project_settings local_settings policy_settings skills"),
    "DirectoryAdded": _words("slash_command register_repo_root"),
    "StopFailure": _words(
        "rate_limit overloaded authentication_failed oauth_org_not_allowed billing_error "
        "invalid_request model_not_found server_error max_output_tokens unknown"
    ),
    "InstructionsLoaded": _words("session_start nested_traversal path_glob_match include compact"),
}
EVENTS = (
    *TOOL_EVENTS,
    *EVENTS_WITHOUT_MATCHER,
    *MATCHER_VALUES,
    *_words(
        "SubagentStart SubagentStop FileChanged UserPromptExpansion Elicitation ElicitationResult "
        "PreSkillShellCommand Interrupt PreModelSwitch PostModelSwitch"
    ),
)
BLOCKED_BY_EXIT_2 = _words(
    "PreToolUse UserPromptSubmit UserPromptExpansion Stop SubagentStop TeammateIdle TaskCreated "
    "TaskCompleted ConfigChange PostToolBatch PreCompact Elicitation ElicitationResult "
    "PreSkillShellCommand"
)
AFTER_TOOL = _words("PostToolUse PostToolUseFailure")  # exit 2 only shows the model its stderr
NEVER_BLOCKED = _words(
    "SessionStart SessionEnd Setup SubagentStart StopFailure Notification PermissionDenied "
    "PostCompact CwdChanged FileChanged DirectoryAdded InstructionsLoaded MessageDisplay"
)
# A malformed entry for one of these makes the client drop every hook of the file.
STRICT_EVENTS = _words("PreToolUse PermissionRequest")

# Each handler type, and the fields that it cannot do without.
HANDLER_TYPES = {
    "command": ("command",),
    "http": ("url",),
    "mcp_tool": ("server", "tool"),
    "prompt": ("prompt",),
    "agent": ("prompt",),
}
HANDLER_FIELDS: dict[str, type] = {
    **dict.fromkeys(_words("type if statusMessage command url server tool prompt model"), str),
    **dict.fromkeys(_words("once async asyncRewake continueOnBlock"), bool),
    **dict.fromkeys(_words("args allowedEnvVars"), list),
    **dict.fromkeys(_words("headers input"), dict),
    **dict.fromkeys(_words("shell onFailure rewakeMessage rewakeSummary"), str),
}
# Copilot CLI runs these in place of `command`, and refuses a tool whose hook does not exit 0.
COPILOT_FIELDS = ("bash", "powershell")
_NO_MODEL = _words(
    "ConfigChange CwdChanged DirectoryAdded Elicitation ElicitationResult FileChanged "
    "InstructionsLoaded MessageDisplay Notification PostCompact PreCompact SessionEnd StopFailure "
    "SubagentStart WorktreeCreate WorktreeRemove"
)
UNSUPPORTED_TYPES = {
    **dict.fromkeys(_NO_MODEL, _words("prompt agent")),
    **dict.fromkeys(("SessionStart", "Setup"), _words("http prompt agent")),
}
# Other settings, a wrong type for which also drops every hook of the file.
SETTING_TYPES: dict[str, type] = {
    **dict.fromkeys(_words("model apiKeyHelper outputStyle permissions.defaultMode"), str),
    **dict.fromkeys(_words("env permissions enabledPlugins statusLine sandbox"), dict),
    **dict.fromkeys(_words("permissions.allow permissions.deny permissions.ask"), list),
    **dict.fromkeys(_words("includeCoAuthoredBy disableAllHooks enableAllProjectMcpServers"), bool),
    "cleanupPeriodDays": int,
}

TOOLS = _words(
    "Agent Artifact AskUserQuestion Bash CronCreate CronDelete CronList Edit EnterPlanMode "
    "EnterWorktree ExitPlanMode ExitWorktree Glob Grep ListAgents ListMcpResourcesTool LSP Monitor "
    "NotebookEdit PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger "
    "ReportFindings ScheduleWakeup SendMessage SendUserFile ShareOnboardingGuide Skill "
    "StructuredOutput Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite "
    "ToolSearch WaitForMcpServers WebFetch WebSearch Workflow Write EndConversation"
)
FORMER_TOOLS = _words(
    "MultiEdit LS NotebookRead TodoRead BashOutput KillBash KillShell SlashCommand TeamCreate "
    "TeamDelete MCPSearch"
)

VARIABLES = _words(
    "CLAUDE_PROJECT_DIR CLAUDE_CONFIG_DIR CLAUDE_EFFORT CLAUDE_PID CLAUDE_CODE_SESSION_ID "
    "CLAUDE_CODE_BRIDGE_SESSION_ID CLAUDE_CODE_REMOTE_SESSION_ID"
)
PLUGIN_VARIABLES = _words("CLAUDE_PLUGIN_ROOT CLAUDE_PLUGIN_DATA")
EVENTS_WITH_ENV_FILE = _words("SessionStart Setup CwdChanged FileChanged")
