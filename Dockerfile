# The sample, apps/inventory-sync. The full image has the compiler that the zookeeper package needs.
FROM node:22-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
# Without `prepare`, which would build before the sources are here.
RUN npm pkg delete scripts.prepare && npm ci
COPY . .
RUN npm run build && node scripts/prune-to-sample.js && npm prune --ignore-scripts

FROM node:22-bookworm-slim
ENV NODE_ENV=production NO_COLOR=1 HTTP_HOST=0.0.0.0 HTTP_PORT=3000
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY apps/inventory-sync/application.yml apps/inventory-sync/
USER 1000
EXPOSE 3000
# Not through npm or a shell: SIGTERM must reach the application, so that it drains.
CMD ["node", "dist/esm/apps/inventory-sync/src/main.js"]
