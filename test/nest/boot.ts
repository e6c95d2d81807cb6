import { Test } from '@nestjs/testing';
import { ElasticJobModule, ElasticJobService } from 'nestjs-elasticjob';

/** Applications on the embedded registry and the real clock, with their log kept. */
export class Applications {
  readonly logged: string[] = [];
  private readonly opened = [];

  async compile({ options = {}, imports = [], ...metadata }) {
    const record = (level) => (message) => this.logged.push(`${level}: ${message}`);
    const jobs = options && [ElasticJobModule.forRoot({ regCenter: { embedded: true }, ...options })];
    return Test.createTestingModule({ ...metadata, imports: [...(jobs ?? []), ...imports] })
      .setLogger({ log: record('log'), warn: record('warn'), error: record('error') })
      .compile();
  }

  async init(app) {
    await app.init();
    this.opened.push(app);
    return { app, service: app.get(ElasticJobService) };
  }

  async boot(metadata) {
    return this.init(await this.compile(metadata));
  }

  async close() {
    for (const app of this.opened.splice(0)) await app.close();
    this.logged.length = 0;
  }
}

export async function runOnce(service, job, options?) {
  return (await service.trigger(job, options)).result();
}
