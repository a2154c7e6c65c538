# Assay with its store on PostgreSQL. docs/deploying.md says how to write the .env that it needs.
name: assay

services:
  assay:
    build: .
    env_file: .env
    environment:
      ASSAY_STORE: postgres://assay:${STORE_PASSWORD:?set it in .env, from openssl rand -hex 16}@store/assay
      ASSAY_TOKEN: ${ASSAY_TOKEN:?set it in .env, from openssl rand -hex 24}
      ASSAY_SECRET_KEY: ${ASSAY_SECRET_KEY:?set it in .env, from openssl rand -hex 32}
      ASSAY_SHUTDOWN_GRACE_MS: 29000
      # The same .env may hold these for scripts/run.
      ASSAY_HOST: 0.0.0.0
      PORT: 8080
    volumes:
      # The database in .env comes with this folder's assay.yaml and catalog, and all that they hide.
      - .:/etc/assay:ro
    ports:
      - 127.0.0.1:${PORT:-3000}:8080
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped
    depends_on:
      store:
        condition: service_healthy

  store:
    image: postgres:17
    environment:
      POSTGRES_USER: assay
      POSTGRES_PASSWORD: ${STORE_PASSWORD:?set it in .env, from openssl rand -hex 16}
    volumes:
      - store:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server opens only once its first set-up is done.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=assay]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  store:
