# docker compose up --scale inventory-sync=3
# For a laptop: the password is public, so every port is on loopback.
name: inventory-sync

x-sample: &sample
  build: .
  # Reaps child processes, and lets the application end by the signal that stopped it.
  init: true
  environment:
    ELASTICJOB_REG_CENTER_SERVER_LISTS: zookeeper:2181
    REDIS_URL: redis://redis:6379
    MYSQL_URL: mysql://inventory:inventory@mysql:3306/inventory

x-often: &often
  interval: 3s
  timeout: 10s
  retries: 40

services:
  inventory-sync:
    <<: *sample
    restart: unless-stopped
    # Longer than shutdownGraceMilliseconds and what follows it. Docker's default is 10 s.
    stop_grace_period: 40s
    # Docker picks the host's port, so that replicas do not clash: docker compose port inventory-sync 3000
    ports: ['127.0.0.1::3000']
    depends_on:
      zookeeper: { condition: service_healthy }
      mysql: { condition: service_healthy }
      seed: { condition: service_completed_successfully }
    healthcheck:
      <<: *often
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/health/ready').then((r) => process.exit(r.ok ? 0 : 1))"]

  seed:
    <<: *sample
    command: [node, dist/esm/apps/inventory-sync/src/seed/main.js, --skus, '10000']
    depends_on:
      redis: { condition: service_healthy }

  zookeeper:
    image: zookeeper:3.8
    ports: ['127.0.0.1:2181:2181']
    healthcheck:
      <<: *often
      test: [CMD, zkServer.sh, status]

  redis:
    image: redis:7-alpine
    ports: ['127.0.0.1:6379:6379']
    healthcheck:
      <<: *often
      test: [CMD, redis-cli, ping]

  mysql:
    image: mysql:8.4
    ports: ['127.0.0.1:3306:3306']
    environment:
      MYSQL_RANDOM_ROOT_PASSWORD: 'yes'
      MYSQL_DATABASE: inventory
      MYSQL_USER: inventory
      MYSQL_PASSWORD: inventory
    healthcheck:
      <<: *often
      # Over TCP, which stays closed while the image sets the database up.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1]
