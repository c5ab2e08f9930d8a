# Termloop without Label Studio, which compose.yaml adds. See docs/deployment.md.

# The full image has the compiler that gensim needs.
FROM python:3.15-trixie AS build
# For CUDA: --build-arg TORCH_BACKEND=
ARG TORCH_BACKEND=cpu
# Such as "[dask]".
ARG EXTRAS=""
WORKDIR /opt/termloop
COPY . .
RUN cd scripts && env ${TORCH_BACKEND:+UV_TORCH_BACKEND=$TORCH_BACKEND} UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 python -c \
    "import environment, re, sys; environment.install_dependencies(extras=re.findall('[a-z]+', sys.argv[1]), editable=False)" "$EXTRAS"

FROM python:3.15-slim-trixie
COPY --from=build /opt/termloop/.venv /opt/termloop/.venv
RUN useradd --uid 1000 --home-dir /data termloop && install -d -o termloop -g termloop -m 700 /data
# The volume holds the project and, in the home folder's cache, the word table.
ENV PATH=/opt/termloop/.venv/bin:$PATH HOME=/data HF_HUB_DISABLE_TELEMETRY=1
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 9090
# Every route needs the login. The backend's request for it shows that it is up, and takes no secret.
HEALTHCHECK --interval=30s --timeout=10s --start-period=5m CMD ["python", "-c", \
    "import httpx; assert 'Termloop' in httpx.get('http://127.0.0.1:9090/health', trust_env=False).headers['WWW-Authenticate']"]
ENTRYPOINT ["termloop"]
# The host names are those of compose.yaml, whose network does not leave the machine.
CMD ["serve", "--label-studio", "http://label-studio:8080", "--backend-host", "0.0.0.0", \
    "--backend-url", "http://termloop.internal:9090", "--allow-http"]
