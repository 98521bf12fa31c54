{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "toolwatch.name" . }}
  labels: {{- include "toolwatch.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  # The dashboards and alert rules look for the job "toolwatch", which is this label's value.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "toolwatch.selector" . | nindent 6 }}
  endpoints:
    - port: admin
      interval: 5s
      authorization:
        credentials: { name: {{ .Values.existingSecret | quote }}, key: metrics-token }
{{- end }}
