image:
  # Build deploy/Dockerfile and push it where the cluster can pull it.
  repository: toolwatch
  # The chart's appVersion when empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# More than one needs clickhouse.external.
replicas: 1

# The text of toolwatch.toml; `--set-file config=toolwatch.toml` is the easy way to give it.
config: |
  # The cluster's own networks, so that rate limits count the client behind the ingress.
  trusted_proxies = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7"]

  [apps.shop]
  keys = ["pk_shop"]
  origins = ["https://shop.example.com"]

# A Secret that you create. Its keys: `admin-token`; `clickhouse-url` with clickhouse.external;
# `metrics-token` with serviceMonitor.enabled; and `slack-webhook` if the collector, not Grafana, is to send alerts.
existingSecret: toolwatch
# Another Secret, whose keys become environment variables: those that `token_env`, `key_env` and `url_env` name.
envSecret: ""

clickhouse:
  # False runs the embedded engine, with its data on the spool's volume.
  external: false

# Each replica has a volume of its own, which outlives it: a spool holds spans that were acknowledged.
spool:
  size: 20Gi
  # The cluster's default when empty.
  storageClass: ""

# Publishes the ingest listener alone.
ingress:
  enabled: false
  className: ""
  host: ""
  # A Secret with the host's certificate.
  tlsSecret: ""
  # Adds a second Ingress on the same host, for OTLP over gRPC. Turn it off for a controller that
  # makes a load balancer for each Ingress.
  grpc: true
  annotations:
    # ingress-nginx would answer a batch of over 1 MiB with 413, which no exporter retries.
    nginx.ingress.kubernetes.io/proxy-body-size: 32m

# For the Prometheus operator. It scrapes with a token that may do nothing else.
serviceMonitor:
  enabled: false
  labels: {}

resources:
  requests: { cpu: 250m, memory: 512Mi }

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
