import type * as Prometheus from 'prom-client';
import { type MetricName, METRICS, type Sample, type Source } from './samples.js';

export interface Publisher {
  readonly namespace: string;
  readonly source: Source;
}

/** A registered symbol, so that the ESM and CommonJS copies of this library recognise each other's metrics. */
const PUBLISHERS = Symbol.for('nestjs-elasticjob.publishers');

type SharedMetric = Prometheus.Gauge & { [PUBLISHERS]: (Publisher | undefined)[] };

/**
 * A registry holds each name once, so the instances of one process share its metrics. The first has no `member` label;
 * the others are told apart by one.
 */
function sharedMetric(prometheus: typeof Prometheus, registry: Prometheus.Registry, name: MetricName): SharedMetric {
  const registered = registry.getSingleMetric(name);
  if (registered && PUBLISHERS in registered) return registered as SharedMetric;
  const [type, help] = METRICS[name];
  const publishers: (Publisher | undefined)[] = [];
  const valuesOf = async (publisher: Publisher | undefined, member: number): Promise<object[]> =>
    ((await publisher?.source[name]()) ?? []).map(({ labels, value, suffix }: Sample) => ({
      metricName: suffix && name + suffix,
      labels: { job_namespace: publisher!.namespace, ...(member > 0 && { member }), ...labels },
      value,
    }));
  // The registry asks a metric only for `get`. It trims a counter's name for OpenMetrics, so that is read afresh.
  const metric: SharedMetric = Object.assign(new prometheus.Gauge({ name, help, registers: [] }), {
    [PUBLISHERS]: publishers,
    type,
    get: async () => ({
      name: (metric as unknown as { name: string }).name,
      ...{ help, type, aggregator: 'sum' },
      values: (await Promise.all(publishers.map(valuesOf))).flat(),
    }),
  });
  registry.registerMetric(metric);
  return metric;
}

/** Shows an instance's samples in a registry. Returns the undo. */
export function publish(
  prometheus: typeof Prometheus,
  registry: Prometheus.Registry,
  publisher: Publisher,
): () => void {
  const undoes = (Object.keys(METRICS) as MetricName[]).map((name) => {
    const publishers = sharedMetric(prometheus, registry, name)[PUBLISHERS];
    const free = publishers.indexOf(undefined);
    const member = free < 0 ? publishers.length : free;
    publishers[member] = publisher;
    return (): void => {
      if (publishers[member] !== publisher) return;
      publishers[member] = undefined;
      if (!publishers.some(Boolean)) registry.removeSingleMetric(name);
    };
  });
  return () => undoes.forEach((undo) => undo());
}
