{{- if and (gt (int .Values.replicas) 1) (not .Values.clickhouse.external) }}
{{- fail "with the embedded engine each replica would hold only a part of the data: set clickhouse.external=true, or replicas=1" }}
{{- end }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "toolwatch.name" . }}
  labels: {{- include "toolwatch.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  serviceName: {{ include "toolwatch.name" . }}-admin
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "toolwatch.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "toolwatch.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ .Values.config | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      automountServiceAccountToken: false
      # A Service named toolwatch would otherwise set TOOLWATCH_* variables in the container.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: collector
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            # A folder of its own, since the volume's root belongs to root.
            - name: TOOLWATCH_DATA_DIR
              value: /var/lib/toolwatch/data
            - name: TOOLWATCH_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: { name: {{ .Values.existingSecret | quote }}, key: admin-token }
            - name: TOOLWATCH_SLACK_WEBHOOK
              valueFrom:
                secretKeyRef: { name: {{ .Values.existingSecret | quote }}, key: slack-webhook, optional: true }
            {{- if .Values.serviceMonitor.enabled }}
            - name: TOOLWATCH_METRICS_TOKEN
              valueFrom:
                secretKeyRef: { name: {{ .Values.existingSecret | quote }}, key: metrics-token }
            {{- end }}
            {{- if .Values.clickhouse.external }}
            - name: TOOLWATCH_CLICKHOUSE_URL
              valueFrom:
                secretKeyRef: { name: {{ .Values.existingSecret | quote }}, key: clickhouse-url }
            {{- end }}
          {{- with .Values.envSecret }}
          envFrom:
            - secretRef: { name: {{ quote . }} }
          {{- end }}
          ports:
            - { name: ingest, containerPort: 4318 }
            - { name: admin, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /healthz, port: admin }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: admin }
            timeoutSeconds: 5
          # Not /readyz, which fails while ClickHouse is down: that is when the spool must take spans.
          readinessProbe:
            httpGet: { path: /healthz, port: admin }
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/toolwatch, readOnly: true }
            - { name: spool, mountPath: /var/lib/toolwatch }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: config
          configMap:
            name: {{ include "toolwatch.name" . }}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: spool
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.spool.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.spool.size }}
