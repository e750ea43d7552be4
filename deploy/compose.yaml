# Three replicas, Redis and nginx. `docker compose config` accepts it, and it has never been run.
name: tabhand

x-environment: &environment
  TABHAND_CONFIG: /etc/tabhand/tabhand.toml
  TABHAND_STATE_STORE: redis://redis:6379
  # Keeps pages from the other containers.
  TABHAND_POLICY_DENY: redis,nginx,tabhand-0,tabhand-1,tabhand-2
  TABHAND_STATE_KEY: ${TABHAND_STATE_KEY:?}
  TABHAND_MCP_TOKEN: ${TABHAND_MCP_TOKEN:?}
  SHOP_TOKEN: ${SHOP_TOKEN:?}
  SUPPORT_TOKEN: ${SUPPORT_TOKEN:?}

# Chromium's sandbox needs a seccomp profile that allows user namespaces: see docs/install.md.
x-replica: &replica
  build: ..
  command: [mcp, --http, '0.0.0.0:8931']
  volumes: ['./tabhand.toml:/etc/tabhand/tabhand.toml:ro']
  shm_size: 1gb
  # Longer than timeouts.drain.
  stop_grace_period: 45s
  restart: unless-stopped

services:
  tabhand-0:
    <<: *replica
    environment:
      <<: *environment
      TABHAND_MCP_REPLICA: tabhand-0
    networks: { default: { ipv4_address: 172.30.0.10 } }
  tabhand-1:
    <<: *replica
    environment:
      <<: *environment
      TABHAND_MCP_REPLICA: tabhand-1
    networks: { default: { ipv4_address: 172.30.0.11 } }
  tabhand-2:
    <<: *replica
    environment:
      <<: *environment
      TABHAND_MCP_REPLICA: tabhand-2
    networks: { default: { ipv4_address: 172.30.0.12 } }
  redis:
    image: redis:7
    command: [redis-server, --appendonly, 'yes']
    volumes: ['redis:/data']
  nginx:
    image: nginx:1
    ports: ['127.0.0.1:8080:8080']
    volumes: ['./nginx.conf:/etc/nginx/nginx.conf:ro']
    depends_on: [tabhand-0, tabhand-1, tabhand-2]

volumes:
  redis:

# nginx looks each name up once, so the replicas keep their addresses.
networks:
  default:
    ipam: { config: [{ subnet: 172.30.0.0/24 }] }
