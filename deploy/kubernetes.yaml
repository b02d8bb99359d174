# Three replicas behind a headless Service. docs/server.md shows how to make the two Secrets.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hastings
  labels:
    app.kubernetes.io/name: hastings
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: hastings
  template:
    metadata:
      labels:
        app.kubernetes.io/name: hastings
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause before the signal, the grace period, and some to spare.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: server
          image: hastings-server:1 # put your registry's name for it here
          args:
            - --listen=:50051
            - --tls-cert=/secrets/tls/tls.crt
            - --tls-key=/secrets/tls/tls.key
            - --token-file=/secrets/tokens/tokens
            # The kubelet's gRPC probes do not speak TLS.
            - --probe-listen=:50052
            - --metrics-listen=:9090
            - --grace=15s
            - --cores=4
            # These leave a quarter of the container's memory for garbage and for requests as they arrive.
            - --max-memory=6144
            - --max-call-memory=4096
            - --max-request=256
            # A resumed run's checkpoints take up to a quarter of this, and must fit in a request beside its data.
            - --diagnostics-memory=512
          ports:
            - name: grpc
              containerPort: 50051
            - name: probes
              containerPort: 50052
            - name: metrics
              containerPort: 9090
          # There is no CPU limit: --cores bounds the work, and throttling would delay small calls.
          resources:
            requests:
              cpu: "4"
              memory: 8Gi
            limits:
              memory: 8Gi
          readinessProbe:
            grpc:
              port: 50052
            periodSeconds: 2
          livenessProbe:
            grpc:
              port: 50052
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Lets the pod leave DNS before it stops taking calls.
            preStop:
              sleep:
                seconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tls
              mountPath: /secrets/tls
              readOnly: true
            - name: tokens
              mountPath: /secrets/tokens
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: hastings-tls
            defaultMode: 288 # 0440
        - name: tokens
          secret:
            secretName: hastings-tokens
            defaultMode: 288 # 0440
---
# Headless, so that its name resolves to every ready pod and clients can balance their calls.
apiVersion: v1
kind: Service
metadata:
  name: hastings
  labels:
    app.kubernetes.io/name: hastings
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: hastings
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
    - name: metrics
      port: 9090
      targetPort: metrics
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hastings
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: hastings
