version: 1
deny: [customer-data/, "*.sql"]
allow: [src/, docs/, migrations/, research/]
confirm: [migrations/]
providers: [work, ollama]
local_only: [research/]
redact: ['ACME-[0-9]{8}']
on_secret: refuse
max_calls: 500
max_cost: 5
