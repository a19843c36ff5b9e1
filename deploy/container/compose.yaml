name: detent

services:
  detent:
    image: detent
    build:
      context: ../..
      dockerfile: deploy/container/Containerfile
    environment:
      DETENT_KEY: ${DETENT_KEY:?make one with openssl rand -hex 32}
      # The proxy on this machine, whose calls come from a private address that the engine picks.
      DETENT_TRUSTED_PROXY: ${DETENT_TRUSTED_PROXY-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,fc00::/7}
      DETENT_METRICS_LISTEN: "[::]:9770"
    # Loopback only: Detent speaks no TLS, so the public reaches it through a proxy.
    ports:
      - "127.0.0.1:7770:7770"
      - "127.0.0.1:9770:9770"
    volumes:
      - data:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  data:
