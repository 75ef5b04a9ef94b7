const LONGEST_SIDE = 1600;
/** A drawing has no resolution of its own, and often only an icon's size. */
const DRAWING_SIDE = 960;

/**
 * The `pixels` of the picture in `file`, on white, and the sides that a large photo was `shrunkFrom`. It goes through an `img`,
 * because `createImageBitmap` refuses an SVG.
 */
export async function decodePicture(file) {
  const image = Object.assign(new Image(), {src: URL.createObjectURL(file)});
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const sides = [image.naturalWidth || DRAWING_SIDE, image.naturalHeight || DRAWING_SIDE];
  const longest = Math.max(...sides);
  const isDrawing = file.type === 'image/svg+xml';
  const wanted = isDrawing ? DRAWING_SIDE : Math.min(longest, LONGEST_SIDE);
  const [width, height] = sides.map((side) => Math.ceil((side * wanted) / longest));
  const pen = Object.assign(document.createElement('canvas'), {width, height}).getContext('2d');
  pen.fillStyle = 'white';
  pen.fillRect(0, 0, width, height);
  pen.drawImage(image, 0, 0, width, height);
  // Read here, so that a picture whose pixels the browser withholds fails before it can taint the page's canvas.
  const pixels = pen.getImageData(0, 0, width, height);
  return {pixels, shrunkFrom: !isDrawing && wanted < longest ? sides : undefined};
}
