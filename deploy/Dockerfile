# The collector with the embedded engine in it, so that it downloads nothing when it runs.
# From the repository's root: docker build --file deploy/Dockerfile --tag toolwatch .

FROM rust:1.95.0-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release

# The collector fetches its pinned engine with npm, and checks it.
FROM node:22.20.0-bookworm-slim AS engine
COPY --from=build /source/target/release/toolwatch /usr/local/bin/
RUN library="$(toolwatch engine --fetch-only)" && install -m 644 "$library" /libchdb.so

FROM debian:12.12-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --gid 10001 toolwatch \
 && useradd --uid 10001 --gid 10001 --home-dir /var/lib/toolwatch --shell /usr/sbin/nologin toolwatch \
 && install -d -o 10001 -g 10001 -m 700 /var/lib/toolwatch
COPY --from=engine /libchdb.so /usr/local/lib/toolwatch/
COPY --from=build /source/target/release/toolwatch /usr/local/bin/
ENV TOOLWATCH_CONFIG=/etc/toolwatch/toolwatch.toml \
    TOOLWATCH_DATA_DIR=/var/lib/toolwatch \
    TOOLWATCH_ENGINE_LIBRARY=/usr/local/lib/toolwatch/libchdb.so \
    TOOLWATCH_INGEST_ADDR=0.0.0.0:4318 \
    TOOLWATCH_ADMIN_ADDR=0.0.0.0:9464 \
    TOOLWATCH_LOG_FORMAT=json
USER 10001:10001
WORKDIR /var/lib/toolwatch
VOLUME /var/lib/toolwatch
EXPOSE 4318 9464
HEALTHCHECK --interval=10s --start-period=60s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:9464/healthz"]
ENTRYPOINT ["toolwatch"]
CMD ["serve"]
