# The collector, ClickHouse, Prometheus and Grafana on one machine. See docs/deployment.md.
# Only the `https` profile listens beyond loopback, and it serves only the ingest listener.
name: toolwatch

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-often: &often
  interval: 5s
  timeout: 5s
  retries: 6
  start_period: 2m

services:
  collector:
    <<: *service
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    image: toolwatch:0.1.0
    pull_policy: build
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 1m
    # No Slack webhook here: Grafana sends this stack's alerts.
    environment:
      TOOLWATCH_CLICKHOUSE_URL: http://toolwatch:${CLICKHOUSE_WRITER_PASSWORD:?set it in .env}@clickhouse:8123/toolwatch
      TOOLWATCH_ADMIN_TOKEN: ${TOOLWATCH_ADMIN_TOKEN:?set it in .env}
      TOOLWATCH_METRICS_TOKEN: ${TOOLWATCH_METRICS_TOKEN:?set it in .env}
    ports: ["127.0.0.1:4318:4318", "127.0.0.1:9464:9464"]
    volumes:
      - ./toolwatch.toml:/etc/toolwatch/toolwatch.toml:ro
      - spool:/var/lib/toolwatch
    healthcheck:
      <<: *often
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9464/readyz"]
    depends_on:
      clickhouse: { condition: service_healthy }

  clickhouse:
    <<: *service
    image: clickhouse/clickhouse-server:26.7
    environment:
      CLICKHOUSE_SKIP_USER_SETUP: "1"
      CLICKHOUSE_WRITER_PASSWORD: ${CLICKHOUSE_WRITER_PASSWORD:?set it in .env}
      CLICKHOUSE_READER_PASSWORD: ${CLICKHOUSE_READER_PASSWORD:?set it in .env}
    ulimits:
      nofile: 262144
    volumes:
      - ./clickhouse-users.xml:/etc/clickhouse-server/users.d/toolwatch.xml:ro
      - clickhouse:/var/lib/clickhouse
    healthcheck:
      <<: *often
      test: [CMD, wget, --quiet, --output-document=-, "http://127.0.0.1:8123/ping"]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
    secrets: [metrics_token]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *often
      test: [CMD, wget, -q, -O, "-", "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *service
    image: grafana/grafana:12.2.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_ADMIN_PASSWORD:?set it in .env}
      GF_SERVER_ROOT_URL: ${GRAFANA_URL:-http://localhost:3000}
      # In the background: if the plugin store is out of reach, Grafana still starts and alerts.
      GF_PLUGINS_PREINSTALL: grafana-clickhouse-datasource@4.20.0
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/toolwatch/fleet.json
      TOOLWATCH_PROMETHEUS_URL: http://prometheus:9090
      TOOLWATCH_CLICKHOUSE_HOST: clickhouse
      TOOLWATCH_CLICKHOUSE_PORT: "8123"
      TOOLWATCH_CLICKHOUSE_DATABASE: toolwatch
      TOOLWATCH_CLICKHOUSE_USER: grafana
      TOOLWATCH_CLICKHOUSE_PASSWORD: ${CLICKHOUSE_READER_PASSWORD:?set it in .env}
      TOOLWATCH_CONSOLE_URL: ${TOOLWATCH_CONSOLE_URL:-http://localhost:9464}
      # Grafana does not start with an empty URL, so without Slack its messages go to a closed port.
      SLACK_WEBHOOK_URL: ${SLACK_WEBHOOK_URL:-http://127.0.0.1:9/slack-is-off}
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../../dashboards/grafana/provisioning:/etc/grafana/provisioning:ro
      - ../../dashboards/grafana/dashboards:/etc/grafana/toolwatch:ro
      - grafana:/var/lib/grafana
    healthcheck:
      <<: *often
      test: [CMD, wget, -q, -O, "-", "http://127.0.0.1:3000/api/health"]
    # Not on the collector: Grafana is what says that the collector is down.
    depends_on:
      clickhouse: { condition: service_healthy }
      prometheus: { condition: service_healthy }

  https:
    <<: *service
    profiles: [https]
    image: caddy:2.11.2-alpine
    environment:
      TOOLWATCH_DOMAIN: ${TOOLWATCH_DOMAIN:-localhost}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    healthcheck:
      <<: *often
      test: [CMD, wget, -q, -O, "-", "http://127.0.0.1:2019/config/"]

secrets:
  metrics_token:
    environment: TOOLWATCH_METRICS_TOKEN

volumes:
  spool:
  clickhouse:
  prometheus:
  grafana:
  certificates:
