apiVersion: 1
providers:
  - name: toolwatch
    folder: Toolwatch
    type: file
    options:
      # Where the exported dashboards/ folder is mounted or copied.
      path: /etc/grafana/toolwatch
