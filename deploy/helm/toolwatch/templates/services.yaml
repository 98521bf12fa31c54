apiVersion: v1
kind: Service
metadata:
  name: {{ include "toolwatch.name" . }}
  labels: {{- include "toolwatch.labels" . | nindent 4 }}
spec:
  selector: {{- include "toolwatch.selector" . | nindent 4 }}
  ports:
    - { name: ingest, port: 4318, targetPort: ingest }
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
