/** Paints a landscape, so that there is something to filter before the visitor drops a picture. */
export function paintSample(canvas) {
  const {width, height} = canvas;
  const pen = canvas.getContext('2d');
  const sky = pen.createLinearGradient(0, 0, 0, height);
  ['#2b3a8c', '#e0607e', '#ffd08a', '#ffd08a'].forEach((colour, i) => sky.addColorStop(i / 3, colour));
  pen.fillStyle = sky;
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = '#fff6d8';
  pen.arc(620, 250, 90, 0, 2 * Math.PI);
  pen.fill();
  ['#b3588a', '#70407f', '#3a2f66', '#161a3a'].forEach((colour, ridge) => {
    pen.beginPath();
    pen.moveTo(0, height);
    for (let x = 0; x <= width; x += 24) {
      pen.lineTo(x, 320 + 68 * ridge + 42 * Math.sin(x / 110 + 2.2 * ridge) + 14 * Math.sin(x / 23 + ridge));
    }
    pen.lineTo(width, height);
    pen.fillStyle = colour;
    pen.fill();
  });
}
