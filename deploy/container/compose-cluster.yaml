# Three nodes and one PostgreSQL on one machine, for trying a cluster out. It has no standby.
name: detent-cluster

x-node: &node
  image: detent
  build:
    context: ../..
    dockerfile: deploy/container/Containerfile
  depends_on:
    database: { condition: service_healthy }
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  restart: unless-stopped

x-settings: &settings
  DETENT_KEY: ${DETENT_KEY:?make one with openssl rand -hex 32}
  # The proxy on this machine, whose calls come from a private address that the engine picks.
  DETENT_TRUSTED_PROXY: ${DETENT_TRUSTED_PROXY-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,fc00::/7}
  DETENT_METRICS_LISTEN: "[::]:9770"
  DETENT_STORE: postgres://detent@database/detent
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}

services:
  database:
    image: docker.io/library/postgres:15
    environment:
      POSTGRES_USER: detent
      POSTGRES_PASSWORD: *password
    # Over TCP, because the image's first start runs a passing server on its socket alone.
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, detent]
      interval: 2s
      retries: 30
    volumes:
      - data:/var/lib/postgresql/data
    restart: unless-stopped

  # Loopback only: Detent speaks no TLS, so the public reaches it through a proxy.
  node-1:
    <<: *node
    environment: { <<: *settings, DETENT_ADVERTISE: "node-1:7770" }
    ports: ["127.0.0.1:7771:7770", "127.0.0.1:9771:9770"]
  node-2:
    <<: *node
    environment: { <<: *settings, DETENT_ADVERTISE: "node-2:7770" }
    ports: ["127.0.0.1:7772:7770", "127.0.0.1:9772:9770"]
  node-3:
    <<: *node
    environment: { <<: *settings, DETENT_ADVERTISE: "node-3:7770" }
    ports: ["127.0.0.1:7773:7770", "127.0.0.1:9773:9770"]

volumes:
  data:
