import { readFileSync } from "node:fs";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

console.warn = () => {};

export async function load(path) {
  const { buffer } = new Uint8Array(readFileSync(path));
  if (path.endsWith(".fbx")) {
    const scene = new FBXLoader().parse(buffer, "");
    return { scene, animations: scene.animations };
  }
  return new GLTFLoader().parseAsync(buffer, "");
}
