package claudecode

import (
	"net/url"
	"strconv"
	"strings"
)

// inherited is all that the program sees of the user's environment. Other
// variables, such as CLAUDE_CODE_EXTRA_BODY, would add to what it sends.
const inherited = `PATH HOME USER LOGNAME LANG LC_ALL TMPDIR XDG_CONFIG_HOME
	USERPROFILE APPDATA LOCALAPPDATA SYSTEMROOT COMSPEC PATHEXT TEMP TMP CLAUDE_CODE_GIT_BASH_PATH
	HTTPS_PROXY https_proxy HTTP_PROXY http_proxy NO_PROXY no_proxy NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR
	CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL`

// clouds are passed on when their switch is set. Dropping one would send to
// Anthropic what the user has routed to their own cloud account.
var clouds = []struct{ name, enable, variables string }{
	{"Amazon Bedrock", "CLAUDE_CODE_USE_BEDROCK", `AWS_REGION AWS_DEFAULT_REGION AWS_PROFILE AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY
		AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK ANTHROPIC_BEDROCK_BASE_URL`},
	{"Google Vertex AI", "CLAUDE_CODE_USE_VERTEX", "CLOUD_ML_REGION ANTHROPIC_VERTEX_PROJECT_ID GOOGLE_APPLICATION_CREDENTIALS ANTHROPIC_VERTEX_BASE_URL"},
	{"Microsoft Foundry", "CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_FOUNDRY_RESOURCE ANTHROPIC_FOUNDRY_BASE_URL ANTHROPIC_FOUNDRY_API_KEY"},
}

func environment(getenv func(string) string, maxTokens int) []string {
	env := []string{
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		// One start is one try, on the model that was asked for.
		"CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK=1", "CLAUDE_CODE_NO_MODEL_FALLBACK=1",
		// No exporter is named, so this only writes each request to the folder.
		"CLAUDE_CODE_ENABLE_TELEMETRY=1", "OTEL_LOG_RAW_API_BODIES=file:" + dumpFolder,
	}
	if maxTokens > 0 {
		env = append(env, "CLAUDE_CODE_MAX_OUTPUT_TOKENS="+strconv.Itoa(maxTokens))
	}
	names := inherited
	for _, cloud := range clouds {
		if enabled(getenv(cloud.enable)) {
			names += " " + cloud.enable + " " + cloud.variables
		}
	}
	for name := range strings.FieldsSeq(names) {
		if value := getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func enabled(value string) bool {
	return value != "" && value != "0" && !strings.EqualFold(value, "false")
}

// destination is as much as can be known: the program's own settings may still redirect it.
func destination(getenv func(string) string) string {
	for _, cloud := range clouds {
		if enabled(getenv(cloud.enable)) {
			return "claude (to " + cloud.name + ")"
		}
	}
	if address, err := url.Parse(getenv("ANTHROPIC_BASE_URL")); err == nil && address.Host != "" {
		return "claude (to " + address.Host + ")"
	}
	return "claude (to Anthropic)"
}
