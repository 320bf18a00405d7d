# `docker compose up` serves the sample at http://localhost:8000, and `CORPUS=folder docker compose up`
# serves your own files. A corpus gets its own volumes, so the sample never joins it. See docs/docker.md.

x-confined: &confined
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-symptomrank: &symptomrank
  <<: *confined
  networks: [default, store]
  depends_on:
    qdrant:
      condition: service_healthy

x-build: &build
  context: .
  dockerfile: services/Dockerfile
  args:
    USER_ID: ${USER_ID:-1000}
    EXTRAS: ${EXTRAS:-}
    PIP_EXTRA_INDEX_URL: ${TORCH_INDEX:-}

x-settings: &settings
  SYMPTOMRANK_DATA: /data
  SYMPTOMRANK_QDRANT_URL: http://qdrant:6333
  SYMPTOMRANK_QUESTIONNAIRE: ${SYMPTOMRANK_QUESTIONNAIRE:-}

services:
  qdrant:
    <<: *confined
    image: qdrant/qdrant:v1.20.3-unprivileged
    user: "1000:1000"
    networks: [store]
    ulimits:
      nofile: 16384
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - ${CORPUS:+corpus-}qdrant:/qdrant/storage
    healthcheck:
      # The image has no curl.
      test:
        - CMD
        - bash
        - -c
        - exec 3<>/dev/tcp/127.0.0.1/6333 && printf 'GET /readyz HTTP/1.0\r\n\r\n' >&3 && head -n 1 <&3 | grep -q ' 200 '
      interval: 5s
      start_period: 10m

  indexer:
    <<: *symptomrank
    build:
      <<: *build
      target: indexer
    command: index /corpus --schedule "${SCHEDULE:-*/15 * * * *}" ${INDEX_FLAGS:-}
    environment: *settings
    volumes:
      - ${CORPUS:+corpus-}data:/data
      - models:/home/app/.cache
      - type: bind
        source: ${CORPUS:-./services/cli/symptomrank_cli/sample}
        target: /corpus
        read_only: true
        bind:
          create_host_path: false
    healthcheck:
      test: [CMD, symptomrank, status]
      interval: 30s

  api:
    <<: *symptomrank
    build:
      <<: *build
      target: api
    command: serve --host 0.0.0.0 --port ${PORT:-8000}
    environment:
      <<: *settings
      # True only while `ports` says 127.0.0.1. To publish anywhere else, remove it and set a key.
      SYMPTOMRANK_PUBLISHED_ON_LOOPBACK: "1"
      # Only the sample is open. For a corpus, `docker compose logs api` shows a sign-in link.
      SYMPTOMRANK_ACCESS: ${CORPUS:+non-}public
      SYMPTOMRANK_API_KEY: ${SYMPTOMRANK_API_KEY:-}
      SYMPTOMRANK_HOSTED_METHODS: ${SYMPTOMRANK_HOSTED_METHODS:-}
      SYMPTOMRANK_LLM_URL: ${SYMPTOMRANK_LLM_URL:-}
      SYMPTOMRANK_LLM_MODEL: ${SYMPTOMRANK_LLM_MODEL:-}
      SYMPTOMRANK_LLM_API_KEY: ${SYMPTOMRANK_LLM_API_KEY:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    # For a chat server on the host. Docker Desktop has this name anyway.
    extra_hosts: ["host.docker.internal:host-gateway"]
    ports:
      - 127.0.0.1:${PORT:-8000}:${PORT:-8000}
    volumes:
      - ${CORPUS:+corpus-}data:/data
      - models:/home/app/.cache
    healthcheck:
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', ${PORT:-8000}); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]
      interval: 10s
      start_period: 1m

networks:
  store:
    internal: true
    # Gives the host no address here, or each of its accounts could ask Qdrant for the text.
    driver_opts:
      com.docker.network.bridge.inhibit_ipv4: "true"

volumes:
  data:
  qdrant:
  corpus-data:
  corpus-qdrant:
  models:
