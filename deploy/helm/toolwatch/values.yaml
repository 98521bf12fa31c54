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
  [apps.shop]
  keys = ["pk_shop"]
  origins = ["https://shop.example.com"]

# A Secret that you create. Its keys: `admin-token`; `clickhouse-url` with clickhouse.external;
# and `slack-webhook` if the collector, not Grafana, is to send alerts.
existingSecret: toolwatch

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
  annotations: {}

# For the Prometheus operator.
serviceMonitor:
  enabled: false
  labels: {}

resources:
  requests: { cpu: 250m, memory: 512Mi }

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
