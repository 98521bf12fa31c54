apiVersion: v1
kind: Service
metadata:
  name: {{ include "toolwatch.name" . }}
  labels: {{- include "toolwatch.labels" . | nindent 4 }}
spec:
  selector: {{- include "toolwatch.selector" . | nindent 4 }}
  ports:
    - { name: ingest, port: 4318, targetPort: ingest }
{{- if and .Values.ingress.enabled .Values.ingress.grpc }}
---
# The same listener, marked so that an ingress controller speaks HTTP/2 to it.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "toolwatch.name" . }}-grpc
  labels: {{- include "toolwatch.labels" . | nindent 4 }}
  annotations:
    traefik.ingress.kubernetes.io/service.serversscheme: h2c
spec:
  selector: {{- include "toolwatch.selector" . | nindent 4 }}
  ports:
    - { name: grpc, port: 4318, targetPort: ingest, appProtocol: kubernetes.io/h2c }
{{- end }}
---
# Headless: each replica has counters of its own, so each must be scraped, ready or not.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "toolwatch.name" . }}-admin
  labels: {{- include "toolwatch.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "toolwatch.selector" . | nindent 4 }}
  ports:
    - { name: admin, port: 9464, targetPort: admin }
