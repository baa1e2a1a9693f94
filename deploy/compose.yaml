# A cluster on one host. Start it from this folder, with a .env made from env.example:  docker compose up --build
# This file has been checked statically only. It has not been run on a Docker engine.
name: corpus-audit

x-audit: &audit
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  # It also holds the variables that the contracts' `notify` URLs name, and HF_TOKEN.
  env_file: .env
  environment:
    CORPUS_AUDIT_HOME: /store/home
    CORPUS_AUDIT_CONTRACTS: /data/contracts
    CORPUS_AUDIT_BROKER: redis://:${REDIS_PASSWORD:?}@redis:6379/0
    CORPUS_AUDIT_POSTGRES: postgresql+psycopg2://audit:${POSTGRES_PASSWORD:?}@postgres:5432/audit
    CORPUS_AUDIT_SHARDS: ${WORKERS:-2}
    HF_HOME: /store/huggingface
  volumes:
    - store:/store
    - ${WORK:?}:/data:ro
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  ui:
    <<: *audit
    command: [corpus-audit, ui, --host, 0.0.0.0]
    # The UI has no login.
    ports: ["127.0.0.1:3000:3000"]
  worker:
    <<: *audit
    command: [corpus-audit, worker]
    deploy: {replicas: "${WORKERS:-2}"}
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment: {POSTGRES_USER: audit, POSTGRES_DB: audit, POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?}"}
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1, -U, audit], interval: 5s}
    volumes: [postgres:/var/lib/postgresql/data]
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?}"]

volumes:
  store:
  postgres:
