// As much of Electron as its recipe uses. The package itself downloads a browser.
declare module 'electron' {
  export const app: { whenReady(): Promise<void> };
  export const protocol: {
    registerSchemesAsPrivileged(schemes: { scheme: string; privileges: Record<string, boolean> }[]): void;
    handle(scheme: string, handler: (request: Request) => Promise<Response>): void;
  };
}
