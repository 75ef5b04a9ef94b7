// tfjs-node's `dist/io/file_system`. Importing it alone leaves tfjs's backend as it is.
export {fileRouter as nodeFileSystemRouter, fileSystem, NodeFileSystem} from '../../model-files.js';
