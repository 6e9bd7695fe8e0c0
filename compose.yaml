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
      GRADEPATH_TRUSTED_PROXIES: ${GRADEPATH_TRUSTED_PROXIES:-172.16.0.0/12}
      # These come from your environment or from .env. An empty one takes its default.
      GRADEPATH_IDLE_MINUTES: ${GRADEPATH_IDLE_MINUTES:-}
      GRADEPATH_OIDC_ISSUER: ${GRADEPATH_OIDC_ISSUER:-}
      GRADEPATH_OIDC_CLIENT_ID: ${GRADEPATH_OIDC_CLIENT_ID:-}
      GRADEPATH_OIDC_CLIENT_SECRET: ${GRADEPATH_OIDC_CLIENT_SECRET:-}
      GRADEPATH_OIDC_SCOPES: ${GRADEPATH_OIDC_SCOPES:-}
      GRADEPATH_OIDC_USERNAME_CLAIM: ${GRADEPATH_OIDC_USERNAME_CLAIM:-}
      GRADEPATH_OIDC_ROLE_CLAIM: ${GRADEPATH_OIDC_ROLE_CLAIM:-}
      GRADEPATH_OIDC_ADMINS: ${GRADEPATH_OIDC_ADMINS:-}
      GRADEPATH_OIDC_ADVISORS: ${GRADEPATH_OIDC_ADVISORS:-}
      GRADEPATH_OIDC_STUDENTS: ${GRADEPATH_OIDC_STUDENTS:-}
      GRADEPATH_OIDC_STUDENT_ID_CLAIM: ${GRADEPATH_OIDC_STUDENT_ID_CLAIM:-}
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
