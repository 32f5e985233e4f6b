"""Times OpenCV's Haar cascades on one thread: faces, then eyes in the upper part of each.

Its arguments are the scale step, the side of the least face, and the images. Decoding is not timed.
"""

import json
import sys
import time

import cv2
import numpy as np
from PIL import Image

cv2.setNumThreads(1)
folder = cv2.data.haarcascades if hasattr(cv2, "data") else "/usr/share/opencv4/haarcascades/"
faces = cv2.CascadeClassifier(folder + "haarcascade_frontalface_default.xml")
eyes = cv2.CascadeClassifier(folder + "haarcascade_eye.xml")
step, least = float(sys.argv[1]), int(sys.argv[2])
images = [np.asarray(Image.open(path).convert("L")) for path in sys.argv[3:]]
found = 0
start = time.perf_counter()
for image in images:
    for x, y, width, height in faces.detectMultiScale(image, step, 3, minSize=(least, least)):
        found += len(eyes.detectMultiScale(image[y : y + height * 6 // 10, x : x + width], step, 3))
print(json.dumps({"seconds": time.perf_counter() - start, "eyes": found}))
