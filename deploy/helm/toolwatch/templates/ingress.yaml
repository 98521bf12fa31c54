{{- with .Values.ingress }}
{{- if .enabled }}
{{- $name := include "toolwatch.name" $ }}
{{- $routes := list (dict "name" $name "path" "/" "type" "Prefix" "port" "ingest" "annotations" .annotations) }}
{{- if .grpc }}
{{- /* Controllers choose a backend's protocol for a whole Ingress or Service, so gRPC has one of each. */}}
{{- /* The first Ingress owns the certificate. ingress-nginx refuses dots in a path of the other types. */}}
{{- $shared := omit (.annotations | default dict) "cert-manager.io/issuer" "cert-manager.io/cluster-issuer" "kubernetes.io/tls-acme" }}
{{- $annotations := merge (dict "nginx.ingress.kubernetes.io/backend-protocol" "GRPC") $shared }}
{{- $path := "/opentelemetry.proto.collector.trace.v1.TraceService/Export" }}
{{- $routes = append $routes (dict "name" (printf "%s-grpc" $name) "path" $path "type" "ImplementationSpecific" "port" "grpc" "annotations" $annotations) }}
{{- end }}
{{- range $route := $routes }}
{{- with $.Values.ingress }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $route.name }}
  labels: {{- include "toolwatch.labels" $ | nindent 4 }}
  annotations: {{ toJson $route.annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - hosts: [{{ quote .host }}]
      secretName: {{ quote .tlsSecret }}
  {{- end }}
  rules:
    - host: {{ required "ingress.host must name the collector's public host" .host | quote }}
      http:
        paths:
          - path: {{ $route.path }}
            pathType: {{ $route.type }}
            backend:
              service:
                name: {{ $route.name }}
                port: { name: {{ $route.port }} }
{{- end }}
{{- end }}
{{- end }}
{{- end }}
