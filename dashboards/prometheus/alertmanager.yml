# Takes Toolwatch's alerts to Slack. If you already run Alertmanager, copy the
# template, the inner route and the `toolwatch-slack` receiver into your config.
templates:
  - toolwatch.tmpl

route:
  receiver: nobody
  routes:
    - receiver: toolwatch-slack
      matchers: ['alertname =~ "Toolwatch.+"']
      # Not by alertname: all the rules that one tool trips share a message.
      group_by: [app, env, tool]
      group_wait: 5s
      group_interval: 5m
      repeat_interval: 24h

receivers:
  - name: nobody
  - name: toolwatch-slack
    slack_configs:
      # A file beside this one that holds the webhook's URL, with no line break after it.
      - api_url_file: slack-webhook
        send_resolved: true
        title: '{{ template "toolwatch.title" . }}'
        title_link: '{{ .CommonLabels.console_url }}'
        fallback: '{{ template "toolwatch.title" . }}'
        text: '{{ template "toolwatch.text" . }}'
        mrkdwn_in: [text]
