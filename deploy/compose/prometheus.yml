scrape_configs:
  # The dashboards and alert rules look for this job's name.
  - job_name: toolwatch
    # "Tool down" reaches Slack within 30 seconds only with scrapes this frequent.
    scrape_interval: 5s
    authorization:
      credentials_file: /run/secrets/metrics_token
    static_configs:
      - targets: ["collector:9464"]
