# Three Qdrant nodes in place of one, with three shards and two replicas of each. See docs/docker.md.
#   docker compose -p cluster -f docker-compose.yml -f docker-compose.cluster.yml up

x-node: &node
  environment:
    QDRANT__CLUSTER__ENABLED: "true"
  networks:
    store:
      # One name for the nodes that are up, so that any of them may stop.
      aliases: [cluster]

x-joining: &joining
  <<: *node
  extends: {file: docker-compose.yml, service: qdrant}
  depends_on:
    qdrant: {condition: service_started}

x-client: &client
  environment:
    SYMPTOMRANK_QDRANT_URL: http://cluster:6333
    SYMPTOMRANK_QDRANT_SHARDS: "3"
    SYMPTOMRANK_QDRANT_REPLICAS: "2"
  depends_on:
    qdrant-2: {condition: service_healthy}
    qdrant-3: {condition: service_healthy}

services:
  qdrant:
    <<: *node
    command: ./entrypoint.sh --uri http://qdrant:6335
  qdrant-2:
    <<: *joining
    command: ./entrypoint.sh --uri http://qdrant-2:6335 --bootstrap http://qdrant:6335
    volumes: ["${CORPUS:+corpus-}qdrant-2:/qdrant/storage"]
  qdrant-3:
    <<: *joining
    command: ./entrypoint.sh --uri http://qdrant-3:6335 --bootstrap http://qdrant:6335
    volumes: ["${CORPUS:+corpus-}qdrant-3:/qdrant/storage"]
  indexer: *client
  api: *client

volumes:
  qdrant-2:
  qdrant-3:
  corpus-qdrant-2:
  corpus-qdrant-3:
