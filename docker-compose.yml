# docker compose up                                             one service, with a SQLite gallery
# docker compose --profile postgres up replica-1 replica-2      two replicas that share PostgreSQL
name: eigenfaces

x-container: &container
  build: .
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-settings: &settings
  EIGENFACES_API_KEY: ${EIGENFACES_API_KEY:-}
  # Only the host's loopback and the containers of this network can reach the service.
  EIGENFACES_ALLOW_KEYLESS: "1"
  EIGENFACES_ALLOWED_HOSTS: eigenfaces,replica-1,replica-2,${EIGENFACES_ALLOWED_HOSTS:-}
  EIGENFACES_WORKERS: ${EIGENFACES_WORKERS:-1}

x-server: &server
  <<: *container
  restart: unless-stopped
  stop_grace_period: 35s # the service takes up to 30 s to finish what is in flight

x-replica: &replica
  <<: *server
  profiles: [postgres]
  environment:
    <<: *settings
    EIGENFACES_GALLERY: postgresql://eigenfaces@postgres/eigenfaces
    PGPASSWORD: &password ${POSTGRES_PASSWORD:-eigenfaces}
  volumes: ["models:/app/models:ro"]
  depends_on:
    train: {condition: service_completed_successfully}
    postgres: {condition: service_healthy}

services:
  # Runs to its end before any server starts, so that replicas never race to train.
  train:
    <<: *container
    command: [bootstrap, data]
    volumes: ["models:/app/models", "./data:/app/data:ro"]
    healthcheck: {disable: true}

  eigenfaces:
    <<: *server
    environment: *settings
    ports: ["127.0.0.1:${EIGENFACES_PORT:-8000}:8000"]
    volumes: ["models:/app/models"]
    depends_on:
      train: {condition: service_completed_successfully}

  replica-1:
    <<: *replica
    ports: ["127.0.0.1:8001:8000"]

  replica-2:
    <<: *replica
    ports: ["127.0.0.1:8002:8000"]

  postgres:
    image: postgres:17-alpine
    profiles: [postgres]
    restart: unless-stopped
    environment:
      POSTGRES_USER: eigenfaces
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image's temporary first-start server does not answer.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=eigenfaces]
      interval: 2s
      retries: 30

volumes:
  models:
  postgres:
