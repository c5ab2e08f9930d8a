# Termloop, Label Studio and PostgreSQL. Copy .env.example to .env first; docs/deployment.md has the steps.
name: termloop

services:
  termloop:
    build: .
    environment:
      LABEL_STUDIO_API_KEY: ${LABEL_STUDIO_API_KEY:?set it in .env}
    volumes:
      - project:/data
      - {type: bind, source: "${DOCUMENTS:?set it in .env}", target: /docs, read_only: true}
    ports:
      - 127.0.0.1:9090:9090
    networks:
      default:
        ipv4_address: 172.29.90.128
        # Label Studio refuses a webhook to a host name with no dot in it.
        aliases: [termloop.internal]
    depends_on:
      label-studio: {condition: service_healthy}
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Time for the last pull, and for a round to end.
    stop_grace_period: 1m
    restart: unless-stopped

  label-studio:
    image: heartexlabs/label-studio:1.23.2
    # The login form lower-cases the name, so the account must be in lower case. `label-studio start` would run
    # Django's development server. uWSGI closes each connection, and without the header a client may try to reuse it.
    command:
      - bash
      - -ec
      - |
        export LABEL_STUDIO_USERNAME="$${LABEL_STUDIO_USERNAME,,}"
        label-studio init --quiet --enable-legacy-api-token
        exec uwsgi --http 0.0.0.0:8080 --http-timeout 300 --buffer-size 65535 --add-header "Connection: close" \
          --chdir /label-studio/label_studio --module core.wsgi:application --need-app \
          --master --processes 2 --threads 16 --lazy-apps --single-interpreter --die-on-term --disable-logging
    environment:
      DJANGO_SETTINGS_MODULE: core.settings.label_studio
      DJANGO_DB: default
      POSTGRE_HOST: database
      POSTGRE_PORT: "5432"
      POSTGRE_NAME: labelstudio
      POSTGRE_USER: labelstudio
      POSTGRE_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      LABEL_STUDIO_USERNAME: ${LABEL_STUDIO_USERNAME:?set it in .env}
      LABEL_STUDIO_PASSWORD: ${LABEL_STUDIO_PASSWORD:?set it in .env}
      LABEL_STUDIO_USER_TOKEN: ${LABEL_STUDIO_API_KEY:?set it in .env}
      LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK: "true"
      # There is no nginx to serve uploaded files.
      LABEL_STUDIO_USE_NGINX_FOR_UPLOADS: "false"
      # Lets Update save a term that was typed without Enter.
      fflag_feat_all_leap_1081_reviewer_flow_updates: "false"
      LABEL_STUDIO_COLLECT_ANALYTICS: "false"
      LABEL_STUDIO_LATEST_VERSION_CHECK: "false"
      LABEL_STUDIO_SENTRY_DSN: ""
      LABEL_STUDIO_FRONTEND_SENTRY_DSN: ""
      # The address guard stays on, with every reserved range less Termloop's address. It takes no spaces.
      LABEL_STUDIO_USE_DEFAULT_BANNED_SUBNETS: "false"
      LABEL_STUDIO_USER_ADDITIONAL_BANNED_SUBNETS: "\
        0.0.0.0/8,10.0.0.0/8,100.64.0.0/10,127.0.0.0/8,169.254.0.0/16,172.16.0.0/13,172.24.0.0/14,172.30.0.0/15,\
        172.28.0.0/16,172.29.128.0/17,172.29.0.0/18,172.29.96.0/19,172.29.64.0/20,172.29.80.0/21,172.29.92.0/22,\
        172.29.88.0/23,172.29.91.0/24,172.29.90.0/25,172.29.90.192/26,172.29.90.160/27,172.29.90.144/28,\
        172.29.90.136/29,172.29.90.132/30,172.29.90.130/31,172.29.90.129/32,192.0.0.0/24,192.0.2.0/24,\
        192.88.99.0/24,192.168.0.0/16,198.18.0.0/15,198.51.100.0/24,203.0.113.0/24,224.0.0.0/3,::/8,64:ff9b::/32,\
        100::/64,2001::/23,2001:db8::/32,2002::/16,fc00::/7,fe80::/10,ff00::/8"
    # Its pages would fetch tips from there.
    extra_hosts: ["raw.githubusercontent.com:127.0.0.1"]
    volumes:
      - label-studio:/label-studio/data
    ports:
      - ${LISTEN:-127.0.0.1}:8080:8080
    networks: [default, database]
    depends_on:
      database: {condition: service_healthy}
    healthcheck:
      test: [CMD, python3, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8080/health')"]
      interval: 10s
      start_period: 5m
    init: true
    restart: unless-stopped

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: labelstudio
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    networks: [database]
    healthcheck:
      # Over TCP, which is closed while the database is first made.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, labelstudio]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        # Docker hands out the lower half, so no other container gets the address that Label Studio may call.
        - {subnet: 172.29.90.0/24, ip_range: 172.29.90.0/25}
  database:
    internal: true

volumes:
  project:
  label-studio:
  database:
