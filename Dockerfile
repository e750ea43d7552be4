FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path crates/tabhand --root /built

FROM debian:bookworm-slim
# Debian keeps only the newest Chromium, so a pinned version would soon be gone.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation fonts-noto-cjk tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 tabhand
COPY --from=build /built/bin/tabhand /usr/local/bin/tabhand
USER 1000
WORKDIR /home/tabhand
# tini reaps the browser's orphaned processes.
ENTRYPOINT ["tini", "--", "tabhand"]
CMD ["mcp"]
