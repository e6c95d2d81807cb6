import { setFlagsFromString } from 'node:v8';
import { Logger } from '@nestjs/common';
import type { ConfigType } from '@nestjs/config';
import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module.js';
import { httpSettings } from './settings.js';

// A run holds two pages at a time. But on a large machine V8 lets the heap quadruple before it collects the others.
setFlagsFromString('--heap-growing-percent=20');

const app = await NestFactory.create(AppModule);
app.enableShutdownHooks();
const { host, port } = app.get<ConfigType<typeof httpSettings>>(httpSettings.KEY);
await app.listen(port, host);
Logger.log(`Health and metrics are at ${await app.getUrl()}`, 'InventorySync');
