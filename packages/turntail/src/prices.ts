export { listPrice } from '@turntail/usage/prices';
