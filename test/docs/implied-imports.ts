// A sample that imports nothing may use these names.
export * from 'nestjs-elasticjob';
export * from 'nestjs-elasticjob/console';
export * from 'nestjs-elasticjob/testing';
export { Controller, Get, Header, Injectable, Module, type OnApplicationBootstrap } from '@nestjs/common';
export { ConfigModule, ConfigService } from '@nestjs/config';
export { NestFactory } from '@nestjs/core';
export { HealthCheck, type HealthCheckResult, HealthCheckService } from '@nestjs/terminus';
export { Test } from '@nestjs/testing';
