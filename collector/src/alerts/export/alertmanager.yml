# Takes Toolwatch's alerts to Slack. If you already run Alertmanager, copy the
# template, the inner routes and the receivers into your config.
templates:
  - toolwatch.tmpl

route:
  receiver: nobody
  routes:
    # One alert for each tool, app or collector, however many rules it trips.
    # Tools of one app that fail together share a message.
    - receiver: toolwatch-slack
      matchers: ['alertname = "ToolwatchIncident"']
      group_by: [app, env]
      group_wait: 5s
      group_interval: 10s
      # As long as Alertmanager remembers a message by default.
      repeat_interval: 120h
    # A warning that turns critical. The incident's own "Ended" ends both.
    - receiver: toolwatch-slack-escalation
      matchers: ['alertname = "ToolwatchEscalation"']
      group_by: [app, env]
      group_wait: 5s
      group_interval: 10s
      repeat_interval: 120h
    # The single rules' alerts are for looking at, or for a pager: they have a `severity`.
    - receiver: nobody
      matchers: ['alertname =~ "Toolwatch.+"']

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
  - name: toolwatch-slack-escalation
    slack_configs:
      - api_url_file: slack-webhook
        send_resolved: false
        title: '{{ template "toolwatch.title" . }}'
        title_link: '{{ .CommonLabels.console_url }}'
        fallback: '{{ template "toolwatch.title" . }}'
        text: '{{ template "toolwatch.text" . }}'
        mrkdwn_in: [text]
