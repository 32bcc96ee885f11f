// Arithmetic with Direct3D's meaning.
