# An application, with `prof serve` beside it pushing to Pyroscope. This has not met a cluster.
#
# Both containers run the application's image, with prof installed in it. They share only the
# socket's folder, so that is how the sidecar has the binaries from which it names functions.
#
#   kubectl create secret generic prof-push --from-file=secret=token.txt
apiVersion: apps/v1
kind: Deployment
metadata:
  name: my-app
spec:
  selector:
    matchLabels:
      app: my-app
  template:
    metadata:
      labels:
        app: my-app
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001 # The socket is private to one user, so both containers run as it.
        fsGroup: 10001
      initContainers:
        - name: prof
          image: my-app-with-prof:1.0
          restartPolicy: Always # A sidecar, from Kubernetes 1.29: it starts first and stops last.
          command:
            - /usr/local/bin/prof
            - serve
            - --socket=/run/prof/serve.sock
            - --store=/var/lib/prof/store
            - --max-size=200M
            - --push=http://pyroscope:4040
            - --push-secret-file=/etc/prof/secret
            - --push-series=100 # Each pod has series of its own.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: prof-socket, mountPath: /run/prof }
            - { name: prof-store, mountPath: /var/lib/prof }
            - { name: prof-secret, mountPath: /etc/prof, readOnly: true }
      containers:
        - name: my-app
          image: my-app-with-prof:1.0
          env:
            - { name: LD_PRELOAD, value: /usr/local/lib/libprof.so }
            - { name: PROF_COLLECTOR, value: /run/prof/serve.sock }
            - { name: PROF_TAGS, value: "service=my-app,version=1.0" }
          volumeMounts:
            - { name: prof-socket, mountPath: /run/prof }
      volumes:
        - { name: prof-socket, emptyDir: {} }
        - { name: prof-store, emptyDir: { sizeLimit: 512Mi } }
        - { name: prof-secret, secret: { secretName: prof-push } }
