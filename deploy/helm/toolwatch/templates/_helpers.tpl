{{/* A StatefulSet's name must leave room for the suffixes that Kubernetes adds to it. */}}
{{- define "toolwatch.name" -}}
{{- ternary .Release.Name (printf "%s-toolwatch" .Release.Name) (contains "toolwatch" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "toolwatch.selector" -}}
app.kubernetes.io/name: toolwatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "toolwatch.labels" -}}
{{ include "toolwatch.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}
