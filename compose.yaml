# The GitHub App on PostgreSQL and Redis. docs/server.md says how to start it.
name: nitless

x-nitless: &nitless
  build: {context: ., target: server}
  environment:
    NITLESS_DATABASE_URL: postgresql://nitless@postgres/nitless
    # Outside the address, where some characters would need escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env to a long random value}
    NITLESS_BROKER_URL: redis://redis/0
    NITLESS_PUBLIC_URL: ${NITLESS_PUBLIC_URL:?set it in .env to where GitHub reaches the server}
    # These are passed on if they are set.
    NITLESS_APP_ID:
    NITLESS_PRIVATE_KEY_FILE:
    NITLESS_WEBHOOK_SECRET:
    NITLESS_METRICS_TOKEN:
    NITLESS_TOKEN_MINUTES:
    NITLESS_REQUESTS_PER_MINUTE:
    FORWARDED_ALLOW_IPS:
    NITLESS_CONCURRENCY:
    NITLESS_MIRROR_MEGABYTES:
    NITLESS_RETENTION_DAYS:
    NITLESS_SCORE_DAYS:
    NITLESS_SETTINGS_FILE:
    NITLESS_MODEL:
    NITLESS_TOKEN_BUDGET:
    NITLESS_TOKENS_PER_PULL:
    NITLESS_TOKENS_PER_OUTSIDER:
    NITLESS_TOKENS_PER_DAY:
    NITLESS_RETRIEVAL:
    NITLESS_CONTEXT_TOKENS:
    NITLESS_REPLY_TOKENS:
    NITLESS_MODEL_TIMEOUT:
    NITLESS_MODEL_CONCURRENCY:
    NITLESS_PROOF_ENV:
    NITLESS_PLAYGROUND_RUNS_CODE:
    OPENAI_BASE_URL:
    OPENAI_API_KEY:
    GITHUB_SERVER_URL:
    GITHUB_API_URL:
    GITHUB_GRAPHQL_URL:
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  restart: unless-stopped
  # Reaps what a killed git or analyzer leaves behind.
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *nitless
    # It speaks plain HTTP, so only a proxy on this machine should reach it.
    ports: ["127.0.0.1:8000:8000"]
    stop_grace_period: 15s

  worker:
    <<: *nitless
    command: [worker]
    # The image's check asks for a web page, and a worker serves none.
    healthcheck: {disable: true}
    # Time to finish the jobs in hand. One that takes longer goes to the next worker.
    stop_grace_period: 2m
    # Reviews give way to the web process, which GitHub waits for.
    cpu_shares: 128
    volumes: ["mirrors:/data"]

  migrate:
    <<: *nitless
    command: [migrate]
    healthcheck: {disable: true}
    depends_on:
      postgres: {condition: service_healthy}
    restart: "no"

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: nitless
      POSTGRES_PASSWORD: *password
    healthcheck:
      # Over TCP, as the server that runs during the first set-up has only a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, nitless]
      interval: 5s
      start_period: 1m
    restart: unless-stopped
    volumes: ["database:/var/lib/postgresql/data"]

  redis:
    image: redis:7-alpine
    # It only wakes workers, so it has nothing to keep.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

volumes:
  database:
  mirrors:
