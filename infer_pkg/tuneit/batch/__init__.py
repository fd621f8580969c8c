"""Work on files: finding inputs, naming outputs, reruns and workers."""
