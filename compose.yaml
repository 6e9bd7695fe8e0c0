# POSTGRES_PASSWORD=... docker compose up. The log shows the link that makes the first admin.
services:
  gradepath:
    build: .
    init: true
    restart: unless-stopped
    ports:
      - "127.0.0.1:8501:8501"
    environment:
      GRADEPATH_DATABASE_URL: postgresql://gradepath@postgres/gradepath
      PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
      GRADEPATH_PUBLIC_URL: ${GRADEPATH_PUBLIC_URL:-}
      # A proxy on the host arrives from Docker's own network.
      GRADEPATH_TRUSTED_PROXIES: 172.16.0.0/12
    volumes:
      - data:/data
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: gradepath
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "gradepath"]
      interval: 3s
      retries: 20

volumes:
  data:
  postgres:
