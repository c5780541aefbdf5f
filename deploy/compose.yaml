# Untried: this has not been run with a container engine.
#   POSTGRES_PASSWORD=… docker compose -f deploy/compose.yaml up -d
#   docker compose -f deploy/compose.yaml cp cairn:/data/admin.token .
name: cairn
services:
  cairn:
    build: ..
    environment:
      CAIRN_DATABASE: postgres://cairn@database/cairn
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    ports: ["127.0.0.1:8080:8080"]
    # The signing key, the pin and the tokens. Back this up apart from the database.
    volumes: ["keys:/data"]
    tmpfs: [/tmp]
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 30s
    restart: unless-stopped
    depends_on:
      database: {condition: service_healthy}
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: cairn
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cairn]
      interval: 2s
      retries: 30
    restart: unless-stopped
volumes:
  keys:
  database:
