version: 1
provider: work
providers:
  work:
    type: openai
    base_url: https://llm.example.com/v1
    api_key_env: WORK_LLM_KEY
    model: big-coder
    models: {fast: small-coder}
    price: {input: 3, output: 15}
    idle_timeout: 90s
  ollama:
    model: qwen3
commands:
  read: [~/go/pkg/mod]
  env: [GOFLAGS]
not_secret: ['EXAMPLE']
policy:
  deny: ["*.csv"]
