name: detent

services:
  detent:
    image: detent
    build:
      context: ../..
      dockerfile: deploy/container/Containerfile
    environment:
      DETENT_KEY: ${DETENT_KEY:?make one with openssl rand -hex 32}
    # Loopback only: Detent speaks no TLS, so the public reaches it through a proxy.
    ports:
      - "127.0.0.1:7770:7770"
    volumes:
      - data:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  data:
