apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "toolwatch.name" . }}
  labels: {{- include "toolwatch.labels" . | nindent 4 }}
data:
  toolwatch.toml: {{ .Values.config | toJson }}
