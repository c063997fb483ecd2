# Two servers and two workers behind nginx, at http://localhost:8080/playground/. See docs/operations.md.
name: playground

x-playground: &playground
  build: .
  restart: unless-stopped
  stop_grace_period: 40s
  env_file:
    - path: .env # provider keys and other settings
      required: false
  environment:
    DATABASE_URL: postgres://playground:${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}@postgres/playground
    REDIS_URL: redis://redis
    PLAYGROUND_URL: ${PLAYGROUND_URL:-http://localhost:8080/playground}
  volumes:
    - home:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started
  deploy:
    replicas: 2

services:
  web:
    <<: *playground
    command: [serve, --no-worker, --no-browser, --host, 0.0.0.0]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - | # not through a proxy that .env names for the model
          from urllib.request import ProxyHandler, build_opener
          build_opener(ProxyHandler({})).open("http://127.0.0.1:8000/healthz", timeout=8)
      interval: 10s
      start_period: 60s

  worker:
    <<: *playground
    command: [worker]

  proxy:
    image: nginx:1.28
    restart: unless-stopped
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro
    depends_on:
      web:
        condition: service_healthy
        restart: true # nginx looks the servers' addresses up when it starts

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: playground
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, playground]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  home:
  postgres:
