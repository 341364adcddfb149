# See docs/deploying.md. Settings come from .env; start from .env.example.
name: annoboard

x-app: &app
  build: .
  env_file: [{ path: .env, required: false }]
  environment:
    ANNOBOARD_URL: ${ANNOBOARD_URL:?set it in .env}
    SECRET_KEY: ${SECRET_KEY:?set it in .env}
    EMAIL_URL: ${EMAIL_URL:-}
    # The services below, unless .env names others.
    DATABASE_URL: ${DATABASE_URL:-postgres://annoboard:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/annoboard}
    REDIS_URL: ${REDIS_URL:-redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0}
    # Left empty in .env, one would put the files outside their volume, and the other would stop gunicorn.
    ANNOBOARD_DATA_DIR: ${ANNOBOARD_DATA_DIR:-/data}
    WEB_CONCURRENCY: ${WEB_CONCURRENCY:-2}
  volumes: ["files:/data"]
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  # Time for an upload or a job to finish. A job that does not is taken up again.
  stop_grace_period: 40s
  logging: &logging { driver: local }
  depends_on:
    prepare: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-check: &check { interval: 30s, timeout: 15s, start_period: 60s }

services:
  prepare:
    <<: *app
    command: [annoboard, prepare]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *app
    command: [gunicorn, -c, "python:leaderboard.gunicorn", --bind, "0.0.0.0:8000"]
    # For the proxy alone: the site believes what it is told about the client's address.
    ports: ["${ANNOBOARD_LISTEN:-127.0.0.1:8000}:8000"]
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *app
    command: [celery, --quiet, -A, leaderboard.celery, worker]
    healthcheck:
      <<: *check
      test: [CMD, annoboard, health, worker]

  scheduler:
    <<: *app
    command: [celery, --quiet, -A, leaderboard.celery, beat]
    healthcheck:
      <<: *check
      test: [CMD, annoboard, health, scheduler]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: annoboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    restart: unless-stopped
    logging: *logging
    healthcheck:
      # Over TCP, which the image's first, temporary server does not offer.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, annoboard]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7
    # It only wakes workers, so it keeps nothing on disk.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    restart: unless-stopped
    logging: *logging
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s

volumes:
  database:
  files:
