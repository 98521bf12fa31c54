{{- $config := .Values.config }}
{{- if .Values.serviceMonitor.enabled }}
{{- $token := list "[[tokens]]" "name = 'service-monitor'" "token_env = 'TOOLWATCH_METRICS_TOKEN'" "can = ['metrics']" }}
{{- $config = printf "%s\n%s\n" $config (join "\n" $token) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "toolwatch.name" . }}
  labels: {{- include "toolwatch.labels" . | nindent 4 }}
data:
  toolwatch.toml: {{ $config | toJson }}
