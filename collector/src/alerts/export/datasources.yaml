# Grafana fills in the variables from its own environment.
apiVersion: 1
datasources:
  - name: Toolwatch Prometheus
    uid: toolwatch-prometheus
    type: prometheus
    access: proxy
    url: ${TOOLWATCH_PROMETHEUS_URL}
    jsonData:
      httpMethod: POST
      timeInterval: 5s
  - name: Toolwatch ClickHouse
    uid: toolwatch-clickhouse
    type: grafana-clickhouse-datasource
    access: proxy
    jsonData:
      protocol: http
      secure: false
      host: ${TOOLWATCH_CLICKHOUSE_HOST}
      port: ${TOOLWATCH_CLICKHOUSE_PORT}
      defaultDatabase: ${TOOLWATCH_CLICKHOUSE_DATABASE}
      username: ${TOOLWATCH_CLICKHOUSE_USER}
    secureJsonData:
      password: ${TOOLWATCH_CLICKHOUSE_PASSWORD}
